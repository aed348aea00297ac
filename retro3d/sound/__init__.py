"""Sound synthesis and mixing. This package fills arrays, and knows no device or game rule."""
