"""The years that a time may be in. It is apart, so that the plugin starts without pydantic."""

# With these limits, even a leap-day schedule's thousandth tick is before datetime's year 9999.
YEARS = range(1970, 3000)
