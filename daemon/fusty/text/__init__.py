"""Bytes in, values out. Nothing here touches the disk."""
