"""Operations that take a piece and return a changed one, with no files, threads or clock."""
