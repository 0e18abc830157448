package kit

import "unsafe"

//go:wasmexport tm_abi
func exportABI() int32 { return abiVersion }

//go:wasmexport tm_reserve
func exportReserve(length uint32) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(registered.reserve(int(length))))
}

//go:wasmexport tm_call
func exportCall(which, length uint32) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(registered.call(method(which), int(length))))
}
