/* HME (spec/hme.md). */
