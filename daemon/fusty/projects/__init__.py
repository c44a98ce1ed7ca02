"""From a folder to its project, and from a project to its roots and their settings."""
