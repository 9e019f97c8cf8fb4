"""Those who manage a site: admins, API tokens and kiosks."""
