"""Events and free time, which the calendar and the showroom's bookings share. It is no pack of its own."""
