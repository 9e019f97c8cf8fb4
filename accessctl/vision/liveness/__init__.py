"""Signs of life: changes in the pixels of the eyes or mouth while the rest of the face holds still."""
