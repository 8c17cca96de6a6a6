"""All WGSL, as Jinja templates that spinsweep.gpu joins and compiles."""
