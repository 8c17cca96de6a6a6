"""What is measured, how it is summed, and how the sums of jobs are pooled."""
