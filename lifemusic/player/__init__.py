"""Time and threads: the player, exports, and the Studio that holds what the user works on."""
