"""Scans and pictures, read by OCR."""
