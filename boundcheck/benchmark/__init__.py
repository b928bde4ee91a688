"""Problems with known verdicts, and how boundcheck and its peers fare on them."""
