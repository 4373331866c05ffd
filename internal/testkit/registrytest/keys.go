package registrytest

import (
	"bytes"
	"sync"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// keys are made when first used.
type keys struct {
	current, other, expired func() *signingKey
}

func newKeys() keys {
	const year = 365 * 24 * time.Hour
	return keys{
		current: sync.OnceValue(func() *signingKey { return newSigningKey(time.Hour, 0) }),
		other:   sync.OnceValue(func() *signingKey { return newSigningKey(time.Hour, 0) }),
		expired: sync.OnceValue(func() *signingKey { return newSigningKey(2*year, year) }),
	}
}

type signingKey struct {
	entity *openpgp.Entity
	config *packet.Config
	armor  string
}

// newSigningKey makes a key that was created, and does its signing, age ago. A lifetime of zero never ends.
func newSigningKey(age, lifetime time.Duration) *signingKey {
	created := time.Now().Add(-age)
	config := &packet.Config{
		Algorithm:       packet.PubKeyAlgoEdDSA,
		Time:            func() time.Time { return created },
		KeyLifetimeSecs: uint32(lifetime.Seconds()),
	}
	entity := must(openpgp.NewEntity("Test registry", "", "registry@example.test", config))
	var public bytes.Buffer
	encoder := must(armor.Encode(&public, openpgp.PublicKeyType, nil))
	check(entity.Serialize(encoder))
	check(encoder.Close())
	return &signingKey{entity: entity, config: config, armor: public.String()}
}

func (k *signingKey) sign(document []byte) []byte {
	var signature bytes.Buffer
	check(openpgp.DetachSign(&signature, k.entity, bytes.NewReader(document), k.config))
	return signature.Bytes()
}
