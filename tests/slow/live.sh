#!/usr/bin/env bash
# Every live test: all the faults, and 50,000 pods' worth of churn.
exec ./dev test-live
