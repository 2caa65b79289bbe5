"""Ways of telling how alike two eye regions are, behind the interface in `base`."""
