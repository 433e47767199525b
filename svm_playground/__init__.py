"""The `svm-playground` command. In a wheel, this package also carries the app and its pages."""
