"""What a node does when it is asked for too much: limiting, shedding and holding back."""
