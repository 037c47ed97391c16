"""What the compiler says to a sketch's likely mistakes with MACs, tags, layouts and SecOC."""

import subprocess

import pytest

from canseal.model.ciphers import Use, catalogue
from support.algorithms import boards, tools

ENGINE = """
    struct Engine { using Algorithm = Aes128Cmac; };
    Key<AuthOnly<EngineCipher<Engine>>> key;"""
STREAM = """
    struct Port {{}};
    void join(BasicNode<LongTags<Chaskey12>, Port, Port, Port>& node) {{
      static {}<Chaskey12> stream(node, StreamSpec(standardId(1)));
    }}"""
NODE = """
    using Cipher = AsconAead128;
    constexpr DetachedSpec kSpec(standardId(1), standardId(2));
    struct Port {{}};
    void use(BasicNode<Cipher, Port, Port, Port>& node, Message& message) {{ {} }}"""
WHOLE_ENGINE = """
    struct Engine { using Algorithm = AsconAead128; };
    int n = sizeof(Sealer<Detached<EngineCipher<Engine>>>);"""
MISTAKES = {
    "long tags around SecOC": ("int n = sizeof(Sealer<LongTags<SecOcProfile1>>);", "by itself"),
    "AuthOnly around SecOC": ("int n = sizeof(Opener<AuthOnly<SecOcProfile1>>);", "by itself"),
    "long tags inside SecOC": ("Key<SecOc<LongTags<Aes128Cmac>>> key;", "has a 3-byte tag"),
    "a one-time MAC in SecOC": ("Key<SecOc<AcceptWeakTag<Poly1305Mac>>> key;", "may serve"),
    "a cipher in SecOC": ("Key<SecOc<AsconAead128>> key;", "needs a plain MAC"),
    "an engine for a MAC": (ENGINE, "would not make a plain MAC's frames"),
    "an outbox without its node's wrapper": (STREAM.format("Outbox"), "exactly its Node's cipher"),
    "an inbox without its node's wrapper": (STREAM.format("Inbox"), "exactly its Node's cipher"),
    "a seal under a SecOC key": ("int n = sizeof(Sealer<Detached<SecOcAes>>);", "only SecOC's"),
    "a seal under another library's cipher": (WHOLE_ENGINE, "name one of CanSeal's own"),
    "a seal under Ascon-PRFshort": (
        "int n = sizeof(Opener<Detached<AsconPrfShort>>);",
        "too short",
    ),
    "a seal under a cipher that cannot decrypt": (
        "Status start(Opener<Detached<RomulusM>>& opener) { return opener.begin(0); }",
        "name it as AuthOnly<...>",
    ),
    "a seal for 65 bytes": ("int n = sizeof(Sealer<Detached<Chaskey12, 65>>);", "1 to 64 bytes"),
    "60 bytes inline": ("int n = sizeof(Sealer<FdInline<Chaskey12, 60>>);", "1 to 59 bytes"),
    "an FD outbox on a classic driver": (
        NODE.format("static Outbox<FdDetached<Cipher>> out(node, kSpec);"),
        "need a CAN FD driver",
    ),
    "an FD inbox on a classic driver": (
        NODE.format("static Inbox<FdInline<Cipher>> in(node, InlineSpec(kSpec.id, 8));"),
        "need a CAN FD driver",
    ),
    "a DetachedSpec without its wrapper": (
        NODE.format("static Outbox<Cipher> out(node, kSpec);"),
        "The settings are for another layout",
    ),
    "a wrapper with a StreamSpec": (
        NODE.format("static Inbox<Detached<Cipher>> in(node, StreamSpec(kSpec.id), 7);"),
        "The settings are for another layout",
    ),
    "receive() on a watched inbox": (
        NODE.format("Inbox<Watched<Detached<Cipher>>> in(node, kSpec); node.receive(in, message);"),
        "call receiveUnverified()",
    ),
    "a Message from an inbox for 9 bytes": (
        NODE.format("Inbox<Detached<Cipher, 9>> in(node, kSpec); node.receive(in, message);"),
        "call receive(inbox, buffer, sizeof buffer)",
    ),
    "a Message from an Opener for 9 bytes": (
        "Status use(Opener<Detached<Chaskey12, 9>>& o, Message& m) { return o.open({}, m); }",
        "call open(frame, buffer, sizeof buffer)",
    ),
}


def errors(code):
    source = f"#include <CanSeal.h>\n#include <CanSealEngine.h>\nusing namespace canseal;\n{code}"
    command = [*boards.UNO, *tools.COMMON_FLAGS, "-S", "-o-", "-xc++", "-"]
    said = subprocess.run(command, input=source, text=True, capture_output=True, check=False).stderr
    return "\n".join(line for line in said.splitlines() if "error" in line)


@pytest.mark.parametrize("mistake", MISTAKES)
def test_an_error_names_the_mistake(mistake):
    code, sentence = MISTAKES[mistake]
    assert sentence in errors(code)


@pytest.mark.parametrize("layout", ["Detached", "FdDetached", "FdInline"])
def test_no_layout_takes_a_benchmark_only_algorithm_even_with_consent(layout):
    weak = [
        c.cpp_class for c in catalogue().values() if c.use is Use.BENCHMARK_ONLY and c.key_bytes
    ]
    code = "".join(
        f"int n{name} = sizeof(Sealer<{layout}<AcceptWeakTag<{name}>>>);" for name in weak
    )
    assert errors(code).count("cannot have a detached seal or CAN FD frames") == len(weak) >= 5


def test_a_sketch_may_use_other_libraries_names():
    """Crypto's class, and the global of the AES_CMAC library's examples."""
    assert errors("struct Poly1305 {}; Poly1305 cmac; void* find() { return &cmac; }") == ""
