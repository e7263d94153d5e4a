"""What an administrator does with a collection, as functions that return data and print nothing."""
