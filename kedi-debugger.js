#!/usr/bin/env node
// CommonJS, as the package is, since Node's loader of ES modules would add a tenth to every launch.
require('./dist/bundle/main.cjs');
