package native

import (
	"bytes"
	"crypto/ed25519"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/fault"
	"tensormorph/internal/testkit"
)

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(testkit.InCheckout("testdata/plugins/native/" + name))
	testkit.Check(t, err)
	return content
}

// fixtureKey is the one with which openssl signed the fixture.
func fixtureKey() ed25519.PrivateKey {
	seed := make([]byte, ed25519.SeedSize)
	for i := range seed {
		seed[i] = byte(i)
	}
	return ed25519.NewKeyFromSeed(seed)
}

func TestSigningGivesTheBytesThatOpenSSLDoes(t *testing.T) {
	var builds []Build
	for _, platform := range []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"} {
		builds = append(builds, Build{platform, fixture(t, "witness.sh")})
	}
	signed, err := Sign(fixtureKey(), fixture(t, "witness.json"), builds)
	if err != nil || !bytes.Equal(signed, fixture(t, "witness.tmplugin")) {
		t.Errorf("got %q (%v)", signed, err)
	}
	_, err = Sign(fixtureKey(), fixture(t, "witness.json"), append(builds, builds[0]))
	testkit.WantError(t, err, "two programs are for linux/amd64")
}

func TestEveryByteIsSigned(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	signed, err := Sign(fixtureKey(), fixture(t, "witness.json"), []Build{{Platform, []byte("code")}})
	testkit.Check(t, err)
	_, _, err = verify(signed)
	testkit.Check(t, err)
	for at := range signed {
		flipped := slices.Clone(signed)
		flipped[at] ^= 1 << (at % 8)
		for how, altered := range map[string][]byte{"flipped": flipped, "cut": signed[:at], "grown": slices.Insert(slices.Clone(signed), at+1, 0)} {
			if _, _, err := verify(altered); err == nil || fault.From(err).Cure == "" {
				t.Errorf("%s at byte %d: %v", how, at, err)
			}
		}
	}
}

func TestContentsMustFitTheFile(t *testing.T) {
	body := func(programs, code string) []byte {
		listed := `{"later": 1, "manifest": ` + string(fixture(t, "witness.json")) + `, "programs": [` + programs + `]}`
		return append(binary.LittleEndian.AppendUint32(nil, uint32(len(listed))), listed+code...)
	}
	_, builds, err := unpack(body(`{"platform": "plan9/386", "bytes": 1}, {"platform": "`+Platform+`", "bytes": 2}`, "abc"))
	testkit.Check(t, err)
	if code, err := codeForHere(builds); string(code) != "bc" {
		t.Errorf("got %q (%v)", code, err)
	}
	for _, malformed := range [][]byte{
		body(`{"bytes": 4}`, "abc"), body(`{"bytes": 2}`, "abc"), body(`{"bytes": -1}`, ""), body("", ""), body("{", ""), {255, 255, 255, 255},
	} {
		_, _, err := unpack(malformed)
		testkit.WantError(t, err, "does not fit")
	}
}

func TestAProgramsHeaderTellsItsPlatform(t *testing.T) {
	pack := func(parts ...any) (packed []byte) {
		for _, part := range parts {
			packed, _ = binary.Append(packed, binary.LittleEndian, part)
		}
		return append(packed, make([]byte, 64)...)
	}
	ident, stub := [elf.EI_NIDENT]byte{}, [60]byte{'M', 'Z'}
	copy(ident[:], elf.ELFMAG)
	for want, code := range map[string][]byte{
		"linux/amd64":   pack(elf.Header64{Ident: ident, Machine: uint16(elf.EM_X86_64)}),
		"linux/arm64":   pack(elf.Header64{Ident: ident, Machine: uint16(elf.EM_AARCH64)}),
		"darwin/amd64":  pack(macho.FileHeader{Magic: macho.Magic64, Cpu: macho.CpuAmd64}),
		"darwin/arm64":  pack(macho.FileHeader{Magic: macho.Magic64, Cpu: macho.CpuArm64}),
		"windows/amd64": pack(stub, uint32(64), []byte("PE\x00\x00"), pe.FileHeader{Machine: pe.IMAGE_FILE_MACHINE_AMD64}),
		"windows/arm64": pack(stub, uint32(64), []byte("PE\x00\x00"), pe.FileHeader{Machine: pe.IMAGE_FILE_MACHINE_ARM64}),
		"":              pack(stub, uint32(1<<32-1)),
	} {
		if got := platformOf(code); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	path := filepath.Join(t.TempDir(), "a=b")
	testkit.Write(t, path, pack(macho.FileHeader{Magic: macho.Magic64, Cpu: macho.CpuArm64}))
	if build, err := ReadBuild(path); build.Platform != "darwin/arm64" {
		t.Errorf("got %q (%v)", build.Platform, err)
	}
	_, err := ReadBuild("linux/amd64=" + path)
	testkit.WantError(t, err, "built for darwin/arm64, and not for linux/amd64")
}
