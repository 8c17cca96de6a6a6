"""From a study to its archive. The package is not called `run`, since that is the public function."""
