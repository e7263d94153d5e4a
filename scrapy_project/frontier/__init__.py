"""Which URL is next: results come in any order, and turns go out in the pool's. Nothing here touches the network."""
