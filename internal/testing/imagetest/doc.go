// Package imagetest runs the images under real Docker, and the arm64 builds under qemu. Its tests have the build tag images,
// because they need what .ci/images sets up. TEST_IMAGES names the servers.
package imagetest
