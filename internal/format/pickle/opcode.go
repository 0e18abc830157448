package pickle

import (
	"strconv"
	"strings"
)

const highestProtocol = 5

// The opcodes, under the names that Python's pickletools gives them.
const (
	opProto, opFrame, opStop          = 0x80, 0x95, '.'
	opMark, opPop, opPopMark, opDup   = '(', '0', '1', '2'
	opBinPut, opLongBinPut, opMemoize = 'q', 'r', 0x94
	opBinGet, opLongBinGet            = 'h', 'j'

	opNone, opNewTrue, opNewFalse                    = 'N', 0x88, 0x89
	opInt, opLong, opLong1, opLong4                  = 'I', 'L', 0x8a, 0x8b
	opBinInt, opBinInt1, opBinInt2, opBinFloat       = 'J', 'K', 'M', 'G'
	opShortBinUnicode, opBinUnicode, opBinUnicode8   = 0x8c, 'X', 0x8d
	opShortBinBytes, opBinBytes, opBinBytes8         = 'C', 'B', 0x8e
	opShortBinString, opBinString, opByteArray8      = 'U', 'T', 0x96
	opEmptyTuple, opTuple, opTuple1, opTuple3        = ')', 't', 0x85, 0x87
	opEmptyList, opList, opAppend, opAppends         = ']', 'l', 'a', 'e'
	opEmptySet, opFrozenSet, opAddItems              = 0x8f, 0x91, 0x90
	opEmptyDict, opDict, opSetItem, opSetItems       = '}', 'd', 's', 'u'
	opGlobal, opStackGlobal, opExt1, opExt2, opExt4  = 'c', 0x93, 0x82, 0x83, 0x84
	opReduce, opNewObj, opNewObjEx, opInst, opObj    = 'R', 0x81, 0x92, 'i', 'o'
	opBuild, opBinPersID, opNextBuffer, opReadBuffer = 'b', 'Q', 0x97, 0x98

	// textOpcodes are those that only protocol 0 has.
	textOpcodes = "FPSVgp"
)

func (m *machine) run(code byte) {
	switch {
	case m.runControl(code), m.runScalar(code), m.runContainer(code), m.runObject(code):
	case strings.IndexByte(textOpcodes, code) >= 0:
		m.fail("the opcode %q belongs to protocol 0, and only protocols 1 to %d are read", code, highestProtocol)
	default:
		m.fail("%#02x is not an opcode", code)
	}
}

func (m *machine) runControl(code byte) bool {
	switch code {
	case opProto:
		if protocol := m.unsigned(1); protocol > highestProtocol {
			m.fail("it has protocol %d, and only protocols 1 to %d are read", protocol, highestProtocol)
		}
	case opFrame:
		m.unsigned(8)
	case opReadBuffer:
	case opMark:
		m.mark()
	case opPop:
		if m.depth() == 0 {
			m.popToMark()
		} else {
			m.pop()
		}
	case opPopMark:
		m.popToMark()
	case opDup:
		m.push(m.top())
	case opBinPut:
		m.remember(m.unsigned(1))
	case opLongBinPut:
		m.remember(m.unsigned(4))
	case opMemoize:
		m.remember(int64(len(m.memo)))
	case opBinGet:
		m.recall(m.unsigned(1))
	case opLongBinGet:
		m.recall(m.unsigned(4))
	default:
		return false
	}
	return true
}

func (m *machine) runScalar(code byte) bool {
	switch code {
	case opNone, opNextBuffer: // a buffer that was sent beside the pickle is not in the file
		m.push(nil)
	case opNewTrue, opNewFalse:
		m.push(code == opNewTrue)
	case opInt, opLong:
		m.push(m.decimal())
	case opBinInt:
		m.push(int64(int32(m.word(4))))
	case opBinInt1:
		m.push(m.unsigned(1))
	case opBinInt2:
		m.push(m.unsigned(2))
	case opLong1:
		m.push(m.long(1))
	case opLong4:
		m.push(m.long(4))
	case opBinFloat:
		m.push(m.float())
	case opShortBinUnicode, opShortBinBytes, opShortBinString:
		m.push(m.counted(1, code == opShortBinUnicode))
	case opBinUnicode, opBinBytes, opBinString:
		m.push(m.counted(4, code == opBinUnicode))
	case opBinUnicode8, opBinBytes8, opByteArray8:
		m.push(m.counted(8, code == opBinUnicode8))
	default:
		return false
	}
	return true
}

func (m *machine) runContainer(code byte) bool {
	switch code {
	case opEmptyTuple, opEmptyList, opEmptySet:
		m.push(&List{})
	case opTuple, opList, opFrozenSet:
		m.push(&List{Items: m.popToMark()})
	case opTuple1, opTuple1 + 1, opTuple3:
		m.push(&List{Items: m.popMany(int(code-opTuple1) + 1)})
	case opAppend:
		m.appendItems(m.popMany(1))
	case opAppends, opAddItems:
		m.appendItems(m.popToMark())
	case opEmptyDict:
		m.push(&Dict{})
	case opDict:
		pairs := m.popToMark()
		m.push(&Dict{})
		m.setItems(pairs)
	case opSetItem:
		m.setItems(m.popMany(2))
	case opSetItems:
		m.setItems(m.popToMark())
	default:
		return false
	}
	return true
}

func (m *machine) runObject(code byte) bool {
	switch code {
	case opGlobal:
		m.push(m.global(m.line(), m.line()))
	case opStackGlobal:
		names := m.popMany(2)
		m.push(m.global(TextOf(names[0]), TextOf(names[1])))
	case opExt1, opExt2, opExt4:
		m.push(m.global("copyreg", "extension "+strconv.FormatInt(m.unsigned(1<<(code-opExt1)), 10)))
	case opNewObjEx:
		m.pop() // the keyword arguments
		fallthrough
	case opReduce, opNewObj:
		call := m.popMany(2)
		m.push(&Object{Callee: call[0], Args: ItemsOf(call[1])})
	case opInst:
		m.push(&Object{Callee: m.global(m.line(), m.line()), Args: m.popToMark()})
	case opObj:
		call := m.popToMark()
		m.push(&Object{Callee: At(call, 0), Args: call[min(1, len(call)):]})
	case opBuild:
		state := m.pop()
		if object, ok := m.top().(*Object); ok {
			object.State = state
		}
	case opBinPersID:
		persistent := &Persistent{ID: m.pop()}
		m.result.Persistents = append(m.result.Persistents, persistent)
		m.push(persistent)
	default:
		return false
	}
	return true
}

func (m *machine) appendItems(items []Value) {
	switch target := m.top().(type) {
	case *List:
		target.Items = append(target.Items, items...)
	case *Object:
		target.Items = append(target.Items, items...)
	default:
		m.fail("it appends to something that is no list")
	}
}

func (m *machine) setItems(pairs []Value) {
	var dict *Dict
	switch target := m.top().(type) {
	case *Dict:
		dict = target
	case *Object:
		dict = &target.Dict
	}
	if dict == nil || len(pairs)%2 != 0 {
		m.fail("it sets a key without a dictionary or a value")
		return
	}
	for i := 0; i < len(pairs); i += 2 {
		dict.Entries = append(dict.Entries, Entry{Key: pairs[i], Value: pairs[i+1]})
	}
}

// modernModules are the names of Python 3 for the modules that protocols 1 and 2 spell as Python 2 did.
var modernModules = map[string]string{"__builtin__": "builtins", "copy_reg": "copyreg"}

func (m *machine) global(module, name string) *Global {
	if modern, renamed := modernModules[module]; renamed {
		module = modern
	}
	name = module + "." + name
	m.keep(int64(len(name)))
	if m.globals[name] == nil {
		m.globals[name] = &Global{Name: name}
		m.result.Globals = append(m.result.Globals, name)
	}
	return m.globals[name]
}
