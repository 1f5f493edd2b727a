"""How many decimals a stored amount has.

The table is fixed here, since those of Babel and of browsers change between releases, as they have
for HUF, IDR, COP and RSD. An upgrade would then make every amount a hundred times more or less.
"""

_UNUSUAL = {
    0: """ADP AFN ALL BIF BYR CLP COP DJF ESP GNF HUF IDR IQD IRR ISK ITL JPY KMF KPW KRW LAK LBP
          LUF MGA MGF MMK MRO PYG RWF SLL SOS STD SYP TMM TRL UGX UYI VND VUV XAF XOF XPF YER ZMK
          ZWD""",
    3: "BHD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
_DECIMALS = {code: places for places, codes in _UNUSUAL.items() for code in codes.split()}


def decimals_of(currency: str) -> int:
    return _DECIMALS.get(currency, 2)
