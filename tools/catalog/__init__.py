"""The product catalogue that the survey and the showroom share. It is no pack of its own."""

from pathlib import Path

from .catalog import Catalog
from .product import CATEGORIES, Product

PAGE_PARTS = Path(__file__).with_name("page")

__all__ = ["CATEGORIES", "PAGE_PARTS", "Catalog", "Product"]
