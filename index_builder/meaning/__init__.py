"""Search by meaning: a local model embeds passages, and their vectors are stored beside the word index."""
