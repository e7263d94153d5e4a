"""Page records in, an index out. The only code that knows the stored formats; it fetches and ranks nothing."""
