"""What the tests share: a throwaway world, sample knowledge, and the things a machine may lack."""
