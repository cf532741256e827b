"""The on-device tool-calling model, fitted from the packs' examples."""
