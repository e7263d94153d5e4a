"""The date that a page states for itself: in its `metadata`, in a `byline`, or in its URL."""
