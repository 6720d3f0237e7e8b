"""Everything that turns notebooks into the site, the class material and the PDF."""
