"""La memoria di una persona."""
