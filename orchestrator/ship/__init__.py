"""From dist/ to what a team ships: the CI matrix, the AAR, symbols and the SBOM."""
