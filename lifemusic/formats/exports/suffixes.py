"""Telling the name of a folder from that of a file in a format that we do not write."""

from lifemusic.errors import InputError
from lifemusic.formats.exports import table

_OTHER_FORMATS = {
    "sound": "aac ac3 aif aifc aiff alac amr ape au caf m4a m4b mka mp2 oga opus pcm "
    "rf64 snd w64 weba wma wv",
    "music": "als alc bwproject cpr flp it kar logicx midi2 mmp mmpz mod ptx rmi rpp s3m sf2 sf3 "
    "sfz smf syx xm",
    "score": "abc cap capx dorico enc gp gp3 gp4 gp5 gp7 gpx ily kern krn ly lilypond mei mscx "
    "mscz mus musx mxl nwc sib xml",
    "picture": "apng avif bmp eps heic heif ico jfif jpeg jpg jxl pbm pdf pgm ppm ps psd svg "
    "svgz tga tif tiff webp",
    "video": "3gp avi flv m2ts m4v mkv mov mpeg mpg mts ogv webm wmv",
    "data": "cells csv gz htm html json lif life mc rle tar txt yaml yml zip",
}
_KNOWN = {f".{suffix}" for suffixes in _OTHER_FORMATS.values() for suffix in suffixes.split()}


def check_folder_name(name: str) -> None:
    """Refuse a name that ends in a common format's suffix, or in a slip of one of ours."""
    stem, dot, ending = name.rstrip(". ").rpartition(".")
    suffix = (dot + ending).lower()
    slips = [ours for ours in table.BY_SUFFIX if _is_one_slip(suffix, ours)]
    if stem and (slips or suffix in _KNOWN):
        guess = f" (did you mean {slips[0]}?)" if slips and suffix not in _KNOWN else ""
        raise InputError(
            f"cannot export {suffix}{guess}; end the name in {table.LISTING}, or in / for a folder"
        )


def _is_one_slip(typed: str, meant: str) -> bool:
    """Say whether at most one letter is wrong, missing or extra, or two neighbours are swapped."""
    while typed and typed[:1] == meant[:1]:
        typed, meant = typed[1:], meant[1:]
    swapped = typed[1:2] + typed[:1] + typed[2:]
    return meant in (typed[1:], swapped) or meant[1:] in (typed, typed[1:])
