"""A model beside the people who had the same items."""
