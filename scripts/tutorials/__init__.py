"""Follow the manual's tutorials as a reader would, and renew their outputs and screenshots."""
