"""The annotator's pages and their WebSocket."""
