package syntax

const LongHeredocPieces = longHeredocPieces
