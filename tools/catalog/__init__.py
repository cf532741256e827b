"""The product catalogue that the survey and the showroom share. It is no pack of its own."""

from .catalog import Catalog
from .product import CATEGORIES, Product

__all__ = ["CATEGORIES", "Catalog", "Product"]
