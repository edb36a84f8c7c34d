"""Judge a finite batch of texts as a whole, in one pass and in bounded memory."""
