"""The five papers' experiments: their databases, protocols, published figures and reports."""
