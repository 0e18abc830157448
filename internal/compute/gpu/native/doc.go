// Package native is the device.Driver that CUDA and HIP share, since their APIs mirror each other. It calls their
// libraries without cgo, and is empty under the nogpu tag.
package native
