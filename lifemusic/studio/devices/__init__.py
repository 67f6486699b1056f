"""Which devices the studio uses: choosing, remembering and reconnecting them."""
