"""The operations that hooks call, and that install them."""
