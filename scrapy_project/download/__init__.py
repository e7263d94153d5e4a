"""A job in, one serialisable outcome out. Nothing here knows about the pool or the order of turns."""
