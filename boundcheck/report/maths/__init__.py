"""Terms as typeset maths. `layout` decides every bracket, and each printer only spells it out."""
