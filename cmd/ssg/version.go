package main

import build "ssg/internal/version"

func version() string { return build.String() }
