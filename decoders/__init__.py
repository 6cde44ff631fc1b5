"""Search, and the finished systems that join models to it."""
