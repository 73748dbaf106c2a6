"""The adapter: the only package that imports Playwright. It reports what a page shows and decides nothing."""
