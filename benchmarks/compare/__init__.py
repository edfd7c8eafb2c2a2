"""Every kind of system on the same test documents."""
