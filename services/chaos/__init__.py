"""`make chaos`: kill and freeze the real services, then audit their log. It is not part of the package."""
