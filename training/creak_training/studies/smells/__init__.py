"""The smell study: telling three smells apart by their embeddings, on Crowdsmelling."""
