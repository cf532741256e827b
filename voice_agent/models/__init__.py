"""Pretrained models: download, conversion and the cache."""
